export function fromBase64(encoded: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** Decodes UTF-8 text. Bytes that could not be saved again unchanged give undefined. */
export function asText(bytes: Uint8Array): string | undefined {
  try {
    return bytes.includes(0)
      ? undefined
      : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

const PICTURE_TYPES = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["svg", "image/svg+xml"],
]);

/** The source for an <img>, in which an SVG can neither run scripts nor fetch anything. */
export function asPicture(path: string, bytes: Uint8Array): string | undefined {
  const type = PICTURE_TYPES.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
  return type && bytes.length ? `data:${type};base64,${toBase64(bytes)}` : undefined;
}

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/"));
