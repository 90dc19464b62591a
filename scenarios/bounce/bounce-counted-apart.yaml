# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-counted-apart
about: The sender's machine files one bounce and one other notice for a message, in either order and across a restart.
needs: [bounce, carrier]
covers: [BOUNCE-2]
machines: {a: {s2: busy}, b: {s1: busy, s3: busy}}
steps:
  - hub: {to: b, does: offline}
  - send: {as: m1, to: b/s1, notify: s2, bounce: true}
  - send: {as: m2, to: b/s3, notify: s2, bounce: true}
  - file: {as: bounce1, to: s2, in_reply_to: m1, undelivered: failed}
  - file: {as: notice1, to: s2, in_reply_to: m1, notice: expired}
  - file: {as: notice2, to: s2, in_reply_to: m2, notice: ended}
  - file: {as: bounce2, to: s2, in_reply_to: m2, undelivered: stale}
  - file: {as: again1, to: s2, in_reply_to: m1, undelivered: stale}
  - restart: a
  - file: {as: again2, to: s2, in_reply_to: m2, undelivered: failed}
  - file: {as: again3, to: s2, in_reply_to: m1, notice: idle}
  - turns: s2
  - read: s2
  - expect: {that: offers(again1) + offers(again2) + offers(again3) == 0, rule: BOUNCE-2}
  - expect: {message: bounce2, state: delivered, rule: BOUNCE-2}
  - expect: {message: notice1, state: delivered, rule: BOUNCE-2}
