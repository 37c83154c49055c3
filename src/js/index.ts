// The public surface. Whatever is exported here stays in every later release.

export type { Csidh, CsidhKeyOptions, CsidhPrivateKey, CsidhProgress, CsidhPublicKey } from "./csidh.js";
export type { Engine, EngineInfo, OpenOptions, SelfTestResult } from "./engine.js";
export { open } from "./engine.js";
export type { ErrorCode } from "./errors.js";
export { FieldhopError } from "./errors.js";
export type { Field, OrZeroOptions, WgslOptions } from "./field.js";
export type * from "./kangaroo.js";
export type { Gpu } from "./platform.js";
export type { CallOptions, Progress, SearchProgress } from "./progress.js";
export type { MerkleOptions, MessagesOptions, NttOptions, Pairs, Stark } from "./stark.js";
export type * from "./tip5.js";
export type {
  AddressKey,
  AddressKind,
  AddressPattern,
  KeyPair,
  MaskKey,
  MaskPattern,
  PartialKey,
  Vanity,
  VanityEstimate,
  VanityKind,
  VanityOptions,
  VanityPattern,
  VanityResult,
} from "./vanity.js";
export type { Elements, FieldName, FieldVector, ReadOptions, SameForm } from "./vector.js";
