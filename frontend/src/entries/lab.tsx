import "../styles/lab.css";
import { render } from "preact";
import type { PageConfig } from "../lab/wire";
import { App } from "../page/app";
import { Lab } from "../page/lab";
import { Tools } from "../page/tools";
import { ignoreDoubleClicks } from "../ui/clicks";
import { keepFocus } from "../ui/keyboard";

const byId = (id: string) => document.getElementById(id) as HTMLElement;
const config: PageConfig = JSON.parse(byId("lab-config").textContent ?? "");

if (config.mode === "replay") {
  keepFocus(() => {});
  void import("../replay/page").then(({ Replay }) =>
    render(<Replay config={config} />, byId("lab")),
  );
} else {
  const lab = new Lab(config);
  ignoreDoubleClicks();
  keepFocus(() => lab.resumeTyping());
  render(<App lab={lab} />, byId("lab"));
  render(<Tools lab={lab} />, byId("lab-tools"));
}
