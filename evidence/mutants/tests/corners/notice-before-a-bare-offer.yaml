version: 1
id: notice-before-a-bare-offer
about: Without `receipts`, one reply accepts an urgent request for an ended session, makes its notice, and offers it.
needs: [idle_notice, now]
machines: {a: {s1: ended}}
steps:
  - send: {to: s1, delivery: now, notify: s1}
