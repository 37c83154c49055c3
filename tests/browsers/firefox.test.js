import { test } from "node:test";
import { inFirefox } from "../support/firefox.js";
import { assertPlatform } from "./answers.js";

for (const limbs of ["float", "integer"]) {
  test(`every job in Firefox, on ${limbs} limbs`, async () => {
    await assertPlatform(await inFirefox("tryPlatform", limbs));
  });
}
