// Text that is compressed with zlib and written in base64 for URLs: the page's logs and panels, and a command's lock.

/**
 * @param {BlobPart} bytes
 * @param {CompressionStream | DecompressionStream} stream
 */
function through(bytes, stream) {
  return new Response(new Blob([bytes]).stream().pipeThrough(stream));
}

/** @param {string} packed */
function unpack(packed) {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, character => character.charCodeAt(0));
  return through(bytes, new DecompressionStream("deflate")).text();
}

/** @param {string} text */
async function pack(text) {
  const bytes = new Uint8Array(await through(text, new CompressionStream("deflate")).arrayBuffer());
  const binary = Array.from(bytes, byte => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
