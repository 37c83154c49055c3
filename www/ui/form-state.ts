// What a form held at one moment.
import { type Entry, entriesIn, isInView } from "./fields.js";

export class FormState {
  readonly #values: Map<Entry, unknown>;
  /** Its fields in a line, without their secrets. */
  readonly summary: string;

  constructor(form: Element) {
    const entries = entriesIn(form);
    this.#values = new Map(entries.map((entry) => [entry, entry.field.value]));
    const telling = entries.filter((entry) => entry.affectsResult && isInView(entry, form));
    this.summary = telling.flatMap((entry) => entry.describe() || []).join(" · ");
  }

  #changed() {
    return [...this.#values].filter(([entry, value]) => entry.field.value !== value).map(([entry]) => entry);
  }

  /** Whether the form still holds it. */
  get isUnchanged() {
    return this.#changed().length === 0;
  }

  /** Whether the form still asks for the same result. */
  get isCurrent() {
    return !this.#changed().some((entry) => entry.affectsResult);
  }

  restore() {
    // Setting one field may change a later one.
    for (const [{ field }, value] of this.#values) if (field.value !== value) field.value = value;
  }
}
