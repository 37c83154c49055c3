// A link is the hub's URL, with an account's name and password in the fragment.
import { invalid } from "./errors.js";

export interface Link {
  /** The URL without its secret. */
  hub: string;
  user: string;
  pass: string;
}

function urlOf(text: string) {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** Also reads the address of the team's page, whose fragment is a link. No error repeats the text. */
export function readLink(link: unknown): Link {
  const text = typeof link === "string" ? link.replace(/^[\s"'<]+|[\s"'>]+$/g, "") : "";
  const inner = /^https?:/i.test(text) ? text.slice(text.indexOf("#") + 1) : text;
  // Mail and chat programs escape the second # of a page's address, from which the link may have been cut since.
  const url = urlOf(inner.includes("#") ? inner : inner.replace("%23", "#"));
  if (!url?.host || !["ws:", "wss:"].includes(url.protocol)) {
    throw invalid(
      "link",
      "is not a hub's link, which starts with ws:// or wss://. Give one that `fieldhop hub` printed.",
    );
  }
  const [, user, pass] = /^#([^:]+):(.+)$/.exec(url.hash) ?? [];
  if (!user || !pass || /%(?![\da-f]{2})/i.test(url.hash)) {
    throw invalid("link", "lacks its secret, which follows a #. Copy all of the link.");
  }
  const hub = `${url.protocol}//${url.host}${url.pathname.replace(/\/$/, "")}`;
  return { hub, user: decodeURIComponent(user), pass: decodeURIComponent(pass) };
}
