// Reading the site's files, from the viewer's own server or from any static host.

export class Missing extends Error {}

export async function load(name) {
  const response = await fetch(`data/${name}`, { cache: "no-cache", signal: AbortSignal.timeout(60000) });
  if (response.status === 404) throw new Missing(name);
  if (!response.ok) throw new Error(`${name}: status ${response.status}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  // Some hosts have the browser unpack a .gz file, and some do not.
  const packed = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const stream = new Blob([bytes]).stream();
  return new Response(packed ? stream.pipeThrough(new DecompressionStream("gzip")) : stream).json();
}

/** Keeps the latest files that were loaded. One is loaded again when it is asked for under another version. */
export class Store {
  #kept = new Map();

  get(name, version) {
    let entry = this.#kept.get(name);
    this.#kept.delete(name);
    if (!entry || entry.version !== version) {
      entry = { version, value: load(name) };
      entry.value.catch(() => this.#kept.delete(name));
    }
    this.#kept.set(name, entry);
    if (this.#kept.size > 100) this.#kept.delete(this.#kept.keys().next().value);
    return entry.value;
  }
}
