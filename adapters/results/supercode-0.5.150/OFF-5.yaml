version: 1
id: supercode-0.5.150-off-5
needs: [carrier]
machines: {a: {}, b: {}}
steps:
  - kill: b
  - send: {as: m, to: b/s1}
  - kill: a
  - advance: {by: offline_ceiling + 1 day}
  - start: a
