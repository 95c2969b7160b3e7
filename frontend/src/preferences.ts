import { effect, type Signal, signal } from "@preact/signals";
import { recall, remember } from "./storage";

function preference<T>(name: string, initial: T): Signal<T> {
  const value = signal(recall(`batchlab:${name}`, initial));
  effect(() => void remember(`batchlab:${name}`, value.value));
  return value;
}

export const screenReader = preference("screen-reader", false);
export const largeText = preference("large-text", false);
export const lessonShown = preference("lesson-shown", true);
export const tourSeen = preference("tour-seen", false);
export const dockOpen = preference("dock-open", true);
/** Shares of the window, in per cent. */
export const DOCK_HEIGHTS = { usual: 44, large: 72 };
export const dockHeight = preference("dock-height", DOCK_HEIGHTS.usual);
export const lessonWidth = preference("lesson-width", 30);
