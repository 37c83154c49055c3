export * from "../../src/host/report/odds.js";
