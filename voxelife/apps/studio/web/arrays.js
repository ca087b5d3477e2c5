// Decode an array that the server sent in base64.

export function decodeArray(Type, text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Type(bytes.buffer);
}
