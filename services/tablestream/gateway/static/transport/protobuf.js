// Reads and writes binary protobuf by its descriptors, as the objects that the gateway's JSON would give.

import { BOOL, INT32, SCALARS, STRING, WELL_KNOWN } from "./scalars.js";
import { DELIMITED, fail, join, Reader, record, records, VARINT } from "./wire.js";

/**
 * @typedef {import("./wire.js").Raw} Raw
 * @typedef {import("./scalars.js").Type} Type
 * @typedef {object} Field
 * @property {number} number
 * @property {string} name
 * @property {string} jsonName
 * @property {Type} type
 * @property {boolean} [repeated]
 * @property {bigint} [oneof] An `optional` field is in a oneof of its own.
 */

/** The message types of a `FileDescriptorSet`. */
export class Schema {
  /** @type {Map<string, {descriptor: Descriptor, isEnum: boolean, syntax: string}>} */
  #declared = new Map();
  /** @type {Map<string, Type>} */
  #types = new Map();
  /** @type {Map<string, Descriptor>} */
  #methods = new Map();

  /** @param {Uint8Array} descriptorSet */
  constructor(descriptorSet) {
    for (const file of new Descriptor(descriptorSet).children(1)) {
      const scope = file.text(2) && `.${file.text(2)}`;
      this.#declare(scope, file.children(4), file.children(5), file.text(12));
      for (const service of file.children(6)) {
        for (const method of service.children(2)) {
          this.#methods.set(`${scope}.${service.text(1)}/${method.text(1)}`, method);
        }
      }
    }
  }

  /**
   * Returns the types of a method's request and response.
   * @param {string} service
   * @param {string} name
   */
  method(service, name) {
    const method = this.#methods.get(`.${service}/${name}`) ?? fail(`${service} has no method ${name}`);
    return [this.message(method.text(2)), this.message(method.text(3))];
  }

  /** @param {string} name A full name, with a dot before it. */
  message(name) {
    return /** @type {Message} */ (this.#type(name));
  }

  /** @type {(scope: string, messages: Descriptor[], enums: Descriptor[], syntax: string) => void} */
  #declare = (scope, messages, enums, syntax) => {
    for (const descriptor of [...messages, ...enums]) {
      const [name, isEnum] = [`${scope}.${descriptor.text(1)}`, enums.includes(descriptor)];
      this.#declared.set(name, { descriptor, isEnum, syntax });
      if (!isEnum) this.#declare(name, descriptor.children(3), descriptor.children(4), syntax);
    }
  };

  /**
   * Throws if the type, or one within it, has a JSON form that isn't written here.
   * @param {string} name
   * @returns {Type}
   */
  #type(name) {
    const known = this.#types.get(name) ?? WELL_KNOWN.get(name);
    if (known) return known;
    const { descriptor, isEnum, syntax } = this.#declared.get(name) ?? fail(`${name} isn't declared`);
    if (syntax !== "proto3" || name.startsWith(".google.protobuf.")) fail(`${name} isn't supported`);
    const type = isEnum ? enumeration(descriptor) : new Message(Boolean(descriptor.children(7)[0]?.number(7)));
    this.#types.set(name, type); // Before its fields, which may lead back to it.
    if (!(type instanceof Message)) return type;
    for (const field of descriptor.children(2)) {
      type.add({
        number: Number(field.number(3)),
        name: field.text(1),
        jsonName: field.text(10) || field.text(1).replace(/_+(.?)/g, (_, letter) => letter.toUpperCase()),
        type: SCALARS[Number(field.number(5))] ?? this.#type(field.text(6)),
        repeated: field.number(4) === 3n,
        oneof: field.number(9),
      });
    }
    return type;
  }
}

/** A message type. */
export class Message {
  wire = DELIMITED;
  isMessage = true;
  /** @type {Map<number, Field>} */
  #fields = new Map();
  /** @type {Field[]} */
  #inOrder = [];

  constructor(isMapEntry = false) {
    this.isMapEntry = isMapEntry;
  }

  /** @param {Field} field */
  add(field) {
    this.#fields.set(field.number, field);
    this.#inOrder = [...this.#fields.values()].sort((a, b) => a.number - b.number);
  }

  /**
   * Decodes a message. Unknown fields are skipped.
   * @param {Uint8Array} bytes
   * @returns {any}
   */
  read(bytes) {
    const found = this.#gather(bytes);
    /** @type {Record<string, unknown>} */
    const object = {};
    // The keys are in the gateway's order too: the fields that are set, and then the defaults.
    for (const field of this.#inOrder) {
      const raws = found.get(field);
      if (raws?.length && (field.repeated || hasPresence(field) || !isZero(field.type, raws[raws.length - 1]))) {
        object[field.jsonName] = readField(field, raws);
      }
    }
    for (const field of this.#fields.values()) {
      if (field.repeated || !hasPresence(field)) object[field.jsonName] ??= readField(field, []);
    }
    return object;
  }

  /**
   * Encodes a message. Throws at an unknown field, or a value that doesn't fit.
   * @param {any} object
   */
  write(object) {
    const taken = new Set();
    return join(
      entriesOf(object).flatMap(([key, value]) => {
        if (value === undefined) return [];
        const field = this.#inOrder.find(({ name, jsonName }) => key === jsonName || key === name) ??
          fail(`there is no field ${key}`);
        if (value === null) return [];
        if (taken.has(field.oneof ?? field)) fail(`${key} is set twice, or beside another of its oneof`);
        taken.add(field.oneof ?? field);
        const values = isMap(field) ? mapEntries(field, value) : field.repeated ? value : [value];
        return values.flatMap((/** @type {unknown} */ each) =>
          record(field.number, field.type.wire, field.type.write(each))
        );
      }),
    );
  }

  /** @param {Uint8Array} bytes */
  #gather(bytes) {
    /** @type {Map<Field, Raw[]>} */
    const found = new Map();
    for (const [number, wire, raw] of records(bytes)) {
      const field = this.#fields.get(number);
      if (!field || !(wire === field.type.wire || (field.repeated && wire === DELIMITED))) continue;
      if (field.oneof !== undefined) {
        for (const other of found.keys()) if (other !== field && other.oneof === field.oneof) found.delete(other);
      }
      const raws = found.get(field) ?? [];
      found.set(field, raws);
      if (wire === field.type.wire) raws.push(raw);
      else for (const packed = new Reader(raw); packed.more;) raws.push(packed.take(field.type.wire));
    }
    return found;
  }

  /** @param {number} number */
  typeOf(number) {
    return this.#fields.get(number)?.type;
  }
}

/** @type {(field: Field, raws: Raw[]) => unknown} */
function readField(field, raws) {
  const { type } = field;
  if (isMap(field)) {
    const unset = () => /** @type {Message} */ (type).typeOf(2)?.read(new Uint8Array());
    return Object.fromEntries(raws.map((raw) => type.read(raw)).map(({ key, value }) => [key, value ?? unset()]));
  }
  if (field.repeated) return raws.map((raw) => type.read(raw));
  // A message that occurs several times is merged, which is the same as reading its parts end to end.
  if (type.isMessage) return type.read(raws.length === 1 ? raws[0] : join(/** @type {Uint8Array[]} */ (raws)));
  return type.read(raws.at(-1) ?? (type.wire === VARINT ? 0n : new Uint8Array(type.wire === DELIMITED ? 0 : 8)));
}

/** @type {(field: Field, map: unknown) => object[]} */
function mapEntries({ type }, map) {
  const flags = /** @type {Message} */ (type).typeOf(1) === BOOL;
  return entriesOf(map).map(([key, value]) => ({ key: flags ? JSON.parse(key) : key, value }));
}

/** @type {(field: Field) => boolean} */
const isMap = ({ type }) => type instanceof Message && type.isMapEntry;
/** @type {(field: Field) => boolean} */
const hasPresence = ({ oneof, type }) => oneof !== undefined || Boolean(type.isMessage);
/** @type {(type: Type, raw: Raw) => boolean} */
const isZero = ({ wire }, raw) =>
  typeof raw === "bigint" ? !raw : wire === DELIMITED ? !raw.length : !raw.some(Boolean);
/** @type {(object: any) => [string, any][]} */
const entriesOf = (object) =>
  Object.getPrototypeOf(object) === Object.prototype ? Object.entries(object) : fail(`${object} is no plain object`);

/** A message of descriptor.proto, read by its fields' numbers. */
class Descriptor {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.records = records(bytes);
  }

  /** @param {number} number */
  children(number) {
    return this.records.filter(([found]) => found === number).map(([, , raw]) => new Descriptor(raw));
  }

  /**
   * @param {number} number
   * @returns {string}
   */
  text(number) {
    return STRING.read(this.records.find(([found]) => found === number)?.[2]);
  }

  /** @type {(number: number) => bigint | undefined} */
  number = (number) => this.records.find(([found]) => found === number)?.[2];
}

/** @type {(descriptor: Descriptor) => Type} */
function enumeration(descriptor) {
  const values = descriptor.children(2);
  const numbers = new Map(values.map((value) => [value.text(1), INT32.read(value.number(2) ?? 0n)]));
  const names = new Map([...numbers].reverse().map(([name, number]) => [number, name]));
  return {
    wire: VARINT,
    read: (raw) => names.get(INT32.read(raw)) ?? INT32.read(raw),
    write: (value) => INT32.write(numbers.get(value) ?? value),
  };
}
