// Protobuf's wire format: a message is a run of numbered records.

/** @typedef {bigint | Uint8Array} Raw A varint's value, or the bytes of any other record. */

export const [VARINT, FIXED64, DELIMITED, FIXED32] = [0, 1, 2, 5];

export class Reader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get more() {
    return this.#at < this.#bytes.length;
  }

  /**
   * @param {number} wire
   * @returns {Raw}
   */
  take(wire) {
    if (wire === VARINT) return this.#varint();
    if (![DELIMITED, FIXED64, FIXED32].includes(wire)) fail(`wire type ${wire} isn't supported`);
    const length = wire === DELIMITED ? Number(this.#varint()) : wire === FIXED64 ? 8 : 4;
    if (this.#at + length > this.#bytes.length) fail("the message is cut short");
    return this.#bytes.subarray(this.#at, this.#at += length);
  }

  #varint() {
    for (let value = 0n, shift = 0n; this.more; shift += 7n) {
      const byte = this.#bytes[this.#at++];
      value |= BigInt(byte & 127) << shift;
      if (byte < 128) return value;
    }
    return fail("the message is cut short");
  }
}

/** @type {(bytes: Uint8Array) => [number: number, wire: number, raw: any][]} */
export function records(bytes) {
  /** @type {ReturnType<typeof records>} */
  const found = [];
  for (const reader = new Reader(bytes); reader.more;) {
    const tag = Number(reader.take(VARINT));
    found.push([tag >>> 3, tag & 7, reader.take(tag & 7)]);
  }
  return found;
}

/**
 * Returns the parts of one record, for `join`.
 * @type {(number: number, wire: number, raw: Raw) => ArrayLike<number>[]}
 */
export function record(number, wire, raw) {
  const tag = varint(BigInt(number * 8 + wire));
  if (typeof raw === "bigint") return [tag, varint(raw)];
  return wire === DELIMITED ? [tag, varint(BigInt(raw.length)), raw] : [tag, raw];
}

/** @param {ArrayLike<number>[]} parts */
export function join(parts) {
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), 0);
  return bytes;
}

/** @param {bigint} value */
function varint(value) {
  const bytes = [];
  for (value = BigInt.asUintN(64, value); value > 127n; value >>= 7n) bytes.push(Number(value & 127n) | 128);
  return [...bytes, Number(value)];
}

/** @type {(problem: string) => never} */
export function fail(problem) {
  throw new TypeError(`Protobuf: ${problem}.`);
}
