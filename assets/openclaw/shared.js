// The gateway loads a plugin once for its channels and again for its agents' runs. What one copy notes, the other needs.
const values = (globalThis[Symbol.for("memtray.shared")] ??= new Map());

/** The one value with this name in the whole process; `initial` if there is none yet. */
export function shared(name, initial) {
  if (!values.has(name)) values.set(name, initial);
  return values.get(name);
}
