// The command's tests are one process, so that the package is installed once.
import "./solve.js";
import "./saving.js";
import "./others.js";
import "./vanity.js";
