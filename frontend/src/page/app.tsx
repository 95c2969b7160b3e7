import { gettext } from "../i18n";
import { Guide } from "../lesson/guide";
import { dockHeight, lessonShown, lessonWidth, screenReader } from "../preferences";
import { TerminalView } from "../terminal/view";
import { Splitter } from "../ui/splitter";
import { ClockBar } from "./clock-bar";
import { Countdown } from "./countdown";
import { Dock } from "./dock";
import type { Lab } from "./lab";
import { Banner } from "./status";
import { TouchKeys } from "./touch-keys";
import { Tour } from "./tour";

export function App({ lab }: { lab: Lab }) {
  const { session } = lab;
  const shares = {
    "--lesson-width": `${lessonWidth.value}%`,
    "--dock-height": `${dockHeight.value}%`,
  };
  return (
    <>
      {session.canAct.value && <Tour />}
      <div class="lab area" style={shares}>
        <Guide lab={lab} />
        {lessonShown.value && (
          <Splitter label={gettext("Width of the lesson")} share={lessonWidth} edge="left" />
        )}
        <div class="area down">
          <Countdown session={session} />
          <ClockBar lab={lab} />
          <Banner session={session} />
          {!screenReader.value && (
            <button
              type="button"
              class="skip-link"
              onClick={() => {
                screenReader.value = true;
                lab.focusTerminal();
              }}
            >
              {gettext("Turn on screen reader mode")}
            </button>
          )}
          <TerminalView emulator={lab.emulator} takesFocus={session.config.mode === "student"}>
            {session.canAct.value && <TouchKeys lab={lab} />}
          </TerminalView>
          {lab.dockOpen.value && (
            <Splitter label={gettext("Height of the panel")} share={dockHeight} edge="bottom" />
          )}
          <Dock lab={lab} />
        </div>
      </div>
    </>
  );
}
