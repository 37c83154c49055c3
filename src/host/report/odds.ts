// Forecasts a search's chance of success from how far it has come.

/** How the odds grow: every try is as good as the last, or tries pair up as in the birthday problem. */
export type Odds = "steady" | "birthday";

export interface SearchState {
  operations: number;
  probability: number;
  /** The mean work of the whole search, where the job knows it. */
  expectedOperations?: number;
}

// Both are Weibull distributions: the chance of no success after n tries is exp(-(n / scale)^power).
const SHAPES = {
  steady: { power: 1, meanOverScale: 1 },
  birthday: { power: 2, meanOverScale: Math.sqrt(Math.PI) / 2 },
};

function hazard(probability: number) {
  return -Math.log1p(-probability);
}

function scaleOf(odds: Odds, { operations, probability, expectedOperations }: SearchState) {
  const { power, meanOverScale } = SHAPES[odds];
  return expectedOperations ? expectedOperations / meanOverScale : operations / hazard(probability) ** (1 / power);
}

/** Gives the total work at which the search reaches a higher probability. It is not finite until that can be told. */
export function workToReach(target: number, odds: Odds, state: SearchState) {
  const [{ power }, scale] = [SHAPES[odds], scaleOf(odds, state)];
  return scale * (hazard(target) - hazard(state.probability) + (state.operations / scale) ** power) ** (1 / power);
}

/** The inverse: the probability once the total work has grown to `work`. */
export function chanceAfter(work: number, odds: Odds, state: SearchState) {
  const [{ power }, scale] = [SHAPES[odds], scaleOf(odds, state)];
  const more = (work / scale) ** power - (state.operations / scale) ** power;
  return more > 0 ? -Math.expm1(-hazard(state.probability) - more) : state.probability;
}

/** The next chance that is worth waiting for. */
export function nextMilestone(probability: number) {
  return [0.5, 0.9, 0.99, 0.999, 0.999999].find((milestone) => milestone > probability);
}
