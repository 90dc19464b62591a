import assert from "node:assert/strict";
import { test } from "node:test";
import { History, Ledger } from "../src/recognise.ts";

/** Records texts for `s1` as m0, m1 and so on, and returns what a text in a session is taken for. */
function sent(...texts: string[]) {
  const ledger = new Ledger();
  for (const [n, text] of texts.entries())
    ledger.record({ message_id: `m${n}`, session_id: "s1", text });
  return (text: string, session = "s1") =>
    ledger.identify(session, text).map((mail) => [mail.message_id, mail.text]);
}

test("only a further occurrence of a text is new", () => {
  const history = new History();
  assert.deepEqual(history.additions(["a"]), ["a"]);
  assert.deepEqual(history.additions(["a"]), []);
  assert.deepEqual(history.additions(["a\n", "b", "a"]), ["b", "a"]);
});

test("equal texts are told apart by their order", () => {
  const arrives = sent("same", "same");
  assert.deepEqual([arrives("same"), arrives("same")], [[["m0", "same"]], [["m1", "same"]]]);
});

test("joined texts are split where whole messages end", () => {
  assert.deepEqual(sent("a", "a\nb", "c")("a\nb\nc"), [
    ["m1", "a\nb"],
    ["m2", "c"],
  ]);
});

test("an order that the agent changed stays changed", () => {
  assert.deepEqual(sent("a", "b")("b\na"), [
    ["m1", "b"],
    ["m0", "a"],
  ]);
});

test("a repeated, misrouted, altered or made-up text is not passed over", () => {
  const arrives = sent("a", "b", " c ");
  arrives("a");
  assert.deepEqual(arrives("a"), [["m0", "a"]]);
  assert.deepEqual(arrives("b", "s2"), [["m1", "b"]]);
  assert.deepEqual(arrives("c"), [["m2", "c"]]);
  assert.deepEqual(arrives("d"), [["never-sent", "d"]]);
});
