import { signal } from "@preact/signals";
import { SECOND } from "../format";
import type { Millis } from "./wire";

const TICK_MS = 200;

/** The lab's time, which the browser advances between the server's reports. */
export class Clock {
  readonly now = signal<Millis>(0);
  readonly speed = signal(0);
  private reported = { now: 0, at: 0 };
  private skippingTo = 0;
  private ticker: ReturnType<typeof setInterval> | undefined;

  set(now: Millis, speed: number): void {
    this.reported = { now, at: performance.now() };
    this.speed.value = speed;
    this.stop();
    this.tick();
    if (speed) this.ticker = setInterval(() => this.tick(), TICK_MS);
  }

  stop(): void {
    clearInterval(this.ticker);
  }

  /** Where a skip lands. Quick clicks add up, although the earlier ones are still on their way. */
  skipTarget(length: Millis): Millis {
    this.skippingTo = Math.max(this.skippingTo, this.exact()) + length;
    return this.skippingTo;
  }

  forgetSkips(): void {
    this.skippingTo = 0;
  }

  private exact(): Millis {
    return (
      this.reported.now + Math.round((performance.now() - this.reported.at) * this.speed.peek())
    );
  }

  private tick(): void {
    this.now.value = Math.floor(this.exact() / SECOND) * SECOND;
  }
}
