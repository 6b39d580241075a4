// The protobuf types whose JSON form is a single value.

import { DELIMITED, fail, FIXED32, FIXED64, join, record, records, VARINT } from "./wire.js";

/**
 * @typedef {object} Type
 * @property {number} wire
 * @property {(raw: any) => any} read
 * @property {(value: any) => import("./wire.js").Raw} write Throws if the value doesn't fit.
 * @property {boolean} [isMessage]
 */

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/** @type {(value: unknown) => never} */
const misfit = (value) => fail(`${value} doesn't fit its field`);
/** @type {(bytes: Uint8Array) => DataView} */
const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** @type {(bits: 32 | 64, signed: boolean, encoding?: "zigzag" | "fixed") => Type} */
function integer(bits, signed, encoding) {
  const cut = signed ? BigInt.asIntN : BigInt.asUintN;
  return {
    wire: encoding !== "fixed" ? VARINT : bits === 64 ? FIXED64 : FIXED32,
    read(raw) {
      if (encoding === "fixed") raw = bits === 64 ? viewOf(raw).getBigUint64(0, true) : viewOf(raw).getUint32(0, true);
      if (encoding === "zigzag") raw = (raw >> 1n) ^ -(raw & 1n);
      return (bits === 64 ? String : Number)(cut(bits, BigInt(raw)));
    },
    write(value) {
      const whole = Number.isSafeInteger(value) || (typeof value === "string" && /^-?\d+$/.test(value));
      const number = whole && cut(bits, BigInt(value)) === BigInt(value) ? BigInt(value) : misfit(value);
      if (encoding === "zigzag") return (number << 1n) ^ (number >> 63n);
      if (encoding !== "fixed") return number;
      return Uint8Array.from({ length: bits / 8 }, (_, at) => Number((number >> BigInt(8 * at)) & 255n));
    },
  };
}

/** @type {(bits: 32 | 64) => Type} */
function float(bits) {
  return {
    wire: bits === 64 ? FIXED64 : FIXED32,
    read(raw) {
      const value = viewOf(raw)[`getFloat${bits}`](0, true);
      if (!Number.isFinite(value)) return String(value);
      if (bits === 64 || !value) return value;
      // As few digits as give the same 32 bits: 0.1, not 0.10000000149.
      return [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits))).find((n) => Math.fround(n) === value);
    },
    write(value) {
      const fits = typeof value === "number" && Number.isFinite(bits === 64 ? value : Math.fround(value));
      if (!fits && !["NaN", "Infinity", "-Infinity"].includes(value)) misfit(value);
      const bytes = new Uint8Array(bits / 8);
      viewOf(bytes)[`setFloat${bits}`](0, Number(value), true);
      return bytes;
    },
  };
}

export const INT32 = integer(32, true);
const INT64 = integer(64, true);

/** @type {Type} */
export const BOOL = {
  wire: VARINT,
  read: Boolean,
  write: (value) => (typeof value === "boolean" ? BigInt(value) : misfit(value)),
};

/** @type {Type} */
export const STRING = {
  wire: DELIMITED,
  read: (raw) => decoder.decode(raw),
  write: (
    value,
  ) => (typeof value === "string" && !/\p{Surrogate}/u.test(value) ? encoder.encode(value) : misfit(value)),
};

/** @type {Type} */
const BYTES = {
  wire: DELIMITED,
  read: (raw) => btoa(Array.from(raw, (byte) => String.fromCharCode(Number(byte))).join("")),
  write: (value) => Uint8Array.from(atob(value.replaceAll("-", "+").replaceAll("_", "/")), (one) => one.charCodeAt(0)),
};

/**
 * By their numbers in `FieldDescriptorProto.Type`.
 * @type {Record<number, Type | undefined>}
 */
export const SCALARS = {
  1: float(64),
  2: float(32),
  3: INT64,
  4: integer(64, false),
  5: INT32,
  6: integer(64, false, "fixed"),
  7: integer(32, false, "fixed"),
  8: BOOL,
  9: STRING,
  12: BYTES,
  13: integer(32, false),
  15: integer(32, true, "fixed"),
  16: integer(64, true, "fixed"),
  17: integer(32, true, "zigzag"),
  18: integer(64, true, "zigzag"),
};

/**
 * A message of seconds and nanoseconds, which JSON writes as text.
 * @param {(seconds: number, nanos: number) => string} format
 * @param {(text: string) => number[]} parse
 * @returns {Type}
 */
function time(format, parse) {
  return {
    wire: DELIMITED,
    isMessage: true,
    read(raw) {
      const parts = new Map(records(raw).map(([number, , value]) => [number, value]));
      return format(Number(INT64.read(parts.get(1) ?? 0n)), INT32.read(parts.get(2) ?? 0n));
    },
    write: (text) => join(parse(text).flatMap((part, index) => record(index + 1, VARINT, INT64.write(part)))),
  };
}

/** @type {(nanos: number) => string} */
const fraction = (nanos) => (nanos ? `.${String(nanos).padStart(9, "0").replace(/(000)+$/, "")}` : "");

const TIMESTAMP = time(
  (seconds, nanos) => `${new Date(seconds * 1000).toISOString().slice(0, 19)}${fraction(nanos)}Z`,
  (text) => {
    const [, whole, digits = "", zone] = /^([\d-]{10}T[\d:]{8})(?:\.(\d{1,9}))?(Z|[+-][\d:]{5})$/.exec(text) ??
      misfit(text);
    return [Date.parse(whole + zone) / 1000, Number(digits.padEnd(9, "0"))];
  },
);

const DURATION = time(
  (seconds, nanos) => `${seconds < 0 || nanos < 0 ? "-" : ""}${Math.abs(seconds)}${fraction(Math.abs(nanos))}s`,
  (text) => {
    const [, sign, whole, digits = ""] = /^(-?)(\d+)(?:\.(\d{1,9}))?s$/.exec(text) ?? misfit(text);
    return [Number(sign + whole), Number(sign + digits.padEnd(9, "0"))];
  },
);

/** @type {Type} */
const EMPTY = { wire: DELIMITED, isMessage: true, read: () => ({}), write: () => new Uint8Array() };

export const WELL_KNOWN = new Map([
  [".google.protobuf.Timestamp", TIMESTAMP],
  [".google.protobuf.Duration", DURATION],
  [".google.protobuf.Empty", EMPTY],
]);
