import { afterEach, expect, test, vi } from "vitest";
import { gettext, ngettext } from "./i18n";

afterEach(() => vi.unstubAllGlobals());

test("values are filled in once, whatever they hold", () => {
  expect(gettext("Job %(name)s", { name: "%(name)s $&" })).toBe("Job %(name)s $&");
});

test("English plurals need no catalogue", () => {
  expect([1, 2].map((n) => ngettext("%(count)s node", "%(count)s nodes", n))).toEqual([
    "1 node",
    "2 nodes",
  ]);
});

test("a loaded catalogue translates before values are filled in", () => {
  vi.stubGlobal("django", { gettext: () => "Auftrag %(id)s" });
  expect(gettext("Job %(id)s", { id: 7 })).toBe("Auftrag 7");
});
