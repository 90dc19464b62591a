version: 1
failures:
- rule: MSG-3
  scenario: text-markup-and-controls
  reason: The door spells out control characters, which a terminal would act on.
- rule: MSG-3
  scenario: text-unicode
  reason: The door spells out characters that act on a display.
- rule: MSG-3
  scenario: text-whitespace
  reason: The agent turns a tab into spaces, and a terminal cannot carry a carriage return.
- rule: MSG-3
  scenario: keep-each-sessions-mail
  reason: Its text has a tab, a carriage return and U+2028.
