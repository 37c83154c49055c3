import { startDeviceBar } from "../shell/device-bar.js";
import { joinTool } from "./join.js";

const part = (id: string) => document.getElementById(id) as HTMLElement;

part("main").append(joinTool());
void startDeviceBar(part("device-bar"), part("notices"), "./#device");
