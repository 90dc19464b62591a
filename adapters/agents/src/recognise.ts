/** Works out which messages a model call brings. Texts go to the agent unmarked, so that it treats them as it would any. */

export interface Mail {
  message_id: string;
  session_id: string;
  text: string;
}

/** Picks the new texts out of a conversation that every call repeats. */
export class History {
  #counts = new Map<string, number>();

  /** The occurrences in `texts` that the last call lacked. */
  additions(texts: string[]): string[] {
    const before = this.#counts;
    this.#counts = new Map();
    return texts.filter((text) => {
      // Claude Code adds a line feed to an old text when another comes to follow it.
      const key = text.trimEnd();
      const count = (this.#counts.get(key) ?? 0) + 1;
      this.#counts.set(key, count);
      return count > (before.get(key) ?? 0);
    });
  }
}

/** What was handed to the agent. It only puts names to texts: nothing is ever sent from here. */
export class Ledger {
  readonly #sent: Mail[] = [];
  readonly #seen = new Set<Mail>();

  record(mail: Mail): void {
    this.#sent.push(mail);
  }

  forget(mail: Mail): void {
    this.#sent.splice(this.#sent.indexOf(mail), 1);
  }

  /**
   * The messages in a text that reached a session's model. The most innocent reading wins, but a text is never
   * passed over: one that was repeated, misrouted, altered or made up is reported as such, for the harness to judge.
   */
  identify(session_id: string, text: string): Mail[] {
    const awaited = this.#sent.filter(
      (mail) => mail.session_id === session_id && !this.#seen.has(mail),
    );
    const found = split(text, awaited) ?? split(text, [...new Set([...awaited, ...this.#sent])]);
    const mails = found ?? awaited.slice(0, 1);
    for (const mail of mails) this.#seen.add(mail);
    return found ?? [{ message_id: mails[0]?.message_id ?? "never-sent", session_id, text }];
  }
}

/** Reads `text` as some of `candidates` joined by line feeds, preferring the earlier ones. */
function split(text: string, candidates: Mail[]): Mail[] | undefined {
  const deadEnds = new Set<number>();
  const from = (start: number, left: Mail[]): Mail[] | undefined => {
    if (deadEnds.has(start)) return undefined;
    for (const mail of left) {
      if (!text.startsWith(mail.text, start)) continue;
      const end = start + mail.text.length;
      if (end === text.length) return [mail];
      const rest =
        text[end] === "\n" &&
        from(
          end + 1,
          left.filter((other) => other !== mail),
        );
      if (rest) return [mail, ...rest];
    }
    deadEnds.add(start);
    return undefined;
  };
  return from(0, candidates);
}
