export * from "../../src/host/report/format.js";
