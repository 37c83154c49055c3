// The latest search for a nonce that has not ended, which is kept between visits.

/** Visitors' browsers hold records of this shape. To change it, raise the version and convert them in `load`. */
export interface SavedPosition {
  version: 1;
  /** The form, as it was typed. */
  form: { message: string; header: boolean; bits: string; first: string; count: string };
  /** The nonce to go on from, in decimal. */
  next: string;
  /** The work so far. */
  seconds: number;
}

const KEY = "fieldhop-mine";

// A browser that blocks storage throws at any use of it, and so does a full one. The position then lasts for the visit.

export function loadPosition() {
  try {
    const saved: SavedPosition | null = JSON.parse(localStorage.getItem(KEY) ?? "null");
    return saved?.version === 1 ? saved : undefined;
  } catch {
    return undefined;
  }
}

export function savePosition(position: SavedPosition | undefined) {
  try {
    if (position) localStorage.setItem(KEY, JSON.stringify(position));
    else localStorage.removeItem(KEY);
  } catch {}
}
