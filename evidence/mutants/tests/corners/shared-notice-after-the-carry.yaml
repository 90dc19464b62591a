# One reply carries m3 without `notify`, and only then shows the notice that m3 shares with m4.
version: 1
id: shared-notice-after-the-carry
needs: [wake, carrier, idle_notice]
params: {idle_subscription_lifetime_ms: 800ms}
machines: {a: {s: idle}, b: {s: idle}}
steps:
  - send: {as: m1, via: b, to: a/S, notify: s}
  - advance: {by: 7s1ms}
  - send: {as: m2, via: b, to: a/s, notify: s}
  - advance: {by: 7s1ms}
  - send: {as: m3, like: m2}
  - send: {as: m4, via: b, to: a/s, notify: s}
  - end: b/s
