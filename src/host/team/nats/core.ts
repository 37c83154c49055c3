// The build bundles NATS's client into this folder. So a browser can import it as it is, and no install fetches it.
export {
  type ConnectionOptions,
  errors,
  headers,
  type MsgHdrs,
  type NatsConnection,
  nanos,
  wsconnect,
} from "@nats-io/nats-core";
