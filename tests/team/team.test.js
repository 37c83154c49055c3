// The team's tests are one process, so that the package is installed once.
import "./hub.js";
import "./kangaroo.js";
import "./faults.js";
import "./strangers.js";
import "./others.js";
import "./page.js";
