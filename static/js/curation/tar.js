// Many files as one tar archive, which keeps their folders. A Blob only refers to its files, so none is read here.
const BLOCK = 512;
const encoder = new TextEncoder();

export function tar(filesByPath) {
  const parts = [];
  for (const [path, file] of filesByPath) {
    // GNU's long name, which takes a path of any length and alphabet.
    const name = encoder.encode(`${path}\0`);
    parts.push(header("L", name.length), name, padding(name.length), header("0", file.size), file, padding(file.size));
  }
  return new Blob([...parts, new Uint8Array(2 * BLOCK)]);
}

const padding = (size) => new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);

function header(type, size) {
  const block = new Uint8Array(BLOCK);
  const write = (offset, text) => block.set(encoder.encode(text), offset);
  write(0, "file");
  write(124, size.toString(8).padStart(11, "0"));
  write(148, " ".repeat(8)); // the checksum counts its own place as spaces
  write(156, type);
  write(257, "ustar  ");
  write(148, `${block.reduce((sum, byte) => sum + byte).toString(8).padStart(6, "0")}\0`);
  return block;
}
