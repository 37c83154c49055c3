// A found key in the forms that wallets import and show.
import { engine } from "../../engine/client.js";
import { fill, folded, h, notice } from "../../ui/dom.js";
import { messageOf } from "../../ui/format.js";
import { copyable, secret } from "../../ui/results.js";
import { keyHex } from "./job.js";

async function derive(key: bigint, completed: string | undefined) {
  const privateKey = keyHex(key);
  const [compressed, uncompressed, nested, segwit, taproot, ethereum] = await Promise.all([
    engine.vanity.derive({ kind: "p2pkh", privateKey }),
    engine.vanity.derive({ kind: "p2pkh", privateKey, compressed: false }),
    engine.vanity.derive({ kind: "p2sh-p2wpkh", privateKey }),
    engine.vanity.derive({ kind: "p2wpkh", privateKey }),
    engine.vanity.derive({ kind: "p2tr", privateKey }),
    engine.vanity.derive({ kind: "ethereum", privateKey }),
  ]);
  return [
    completed && secret("Completed WIF", completed),
    compressed.wif && secret("WIF, compressed", compressed.wif),
    uncompressed.wif && secret("WIF, uncompressed", uncompressed.wif),
    copyable("P2PKH address, compressed", compressed.address),
    copyable("P2PKH address, uncompressed", uncompressed.address),
    copyable("P2SH-P2WPKH address", nested.address),
    copyable("P2WPKH address", segwit.address),
    copyable("Taproot address", taproot.address),
    copyable("Ethereum address", ethereum.address),
  ];
}

/** It is worked out when it is first open. `completed` is a WIF template filled in, which may be of any network. */
export function walletForms(key: bigint, completed: string | undefined, open: boolean) {
  const forms = h("div", { class: "stack" });
  const element = folded("WIFs and addresses", forms);
  const show = async () =>
    fill(forms, await derive(key, completed).catch((error) => notice("error", messageOf(error))));
  element.open = open;
  if (open) void show();
  else element.addEventListener("toggle", show, { once: true });
  return element;
}
