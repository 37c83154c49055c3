// What only a host needs of NATS's client.
export {
  AckPolicy,
  type Consumer,
  DeliverPolicy,
  DiscardPolicy,
  type JetStreamManager,
  type JsMsg,
  jetstreamManager,
  StorageType,
} from "@nats-io/jetstream";
export { type KV, Kvm } from "@nats-io/kv";
