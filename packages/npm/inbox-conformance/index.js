// `index.d.ts` says what each export does.

import process from "node:process";

const OPS = ["start", "open", "prompt", "send", "abort", "cancel", "at_rest"];

/** @type {typeof import("./index.d.ts").serveAdapter} */
export async function serveAdapter(handle) {
  const write = takeStdout();
  for await (const input of lines()) write(await handle(input));
}

/** @type {typeof import("./index.d.ts").serveDriver} */
export async function serveDriver(driver) {
  const write = takeStdout();
  /** @param {import("./wire.d.ts").DriverCall} call */
  async function answer(call) {
    const method = OPS.includes(call.op) ? driver[call.op] : undefined;
    try {
      const fields = method
        ? await Reflect.apply(method, driver, [call])
        : { error: "unsupported" };
      write({ ...fields, id: call.id });
    } catch (error) {
      console.error(error);
      write({ id: call.id, error: String(error) });
    }
  }
  for await (const call of lines()) void answer(call);
  await driver.stop?.();
  process.exit(0);
}

/** A line ends at "\n" alone. `readline` also splits at U+2028, which a text can hold. */
async function* lines() {
  let partial = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const [first, ...rest] = chunk.split("\n");
    partial += first;
    for (const next of rest) {
      yield JSON.parse(partial);
      partial = next;
    }
  }
}

/** Keeps standard output from `console.log`, and returns its one writer. */
function takeStdout() {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return (/** @type {object} */ line) => write(`${JSON.stringify(line)}\n`);
}
