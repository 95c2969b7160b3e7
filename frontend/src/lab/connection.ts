import { signal } from "@preact/signals";
import { gettext } from "../i18n";
import type { Client, KnownQuery } from "./client";
import type { ClientMessage, Input, Panel, Query, Replies, ServerMessage, Update } from "./wire";

export type Status = "connecting" | "connected" | "trouble" | "reconnecting" | "stopped";

const PING_MS = 20_000;
const PONG_MS = 10_000;
const LONGEST_PONG_MS = 160_000;
const RETRY_MS = [250, 500, 1000, 2000];
const FINAL_CLOSE_CODES = [4400, 4403];
// Below the server's limits on a message and on what may be unanswered.
const MESSAGE_BYTES = 3_000_000;
const WINDOW_MESSAGES = 200;
const WINDOW_CHARACTERS = 3_000_000;

export class OfflineError extends Error {
  constructor() {
    super(gettext("There is no connection to the lab."));
  }
}

interface Request {
  /** Missing while an input is being prepared. Later inputs wait for it. */
  body?: Input | Query;
  kind: "input" | "query";
  /** Given when first sent, so that lines dropped by Ctrl-C leave no gap. */
  number?: number;
  /** The length of its message once sent over the current socket, and 0 until then. */
  sentSize: number;
  settle(answer: object | undefined): void;
}

/** The lab's socket. Inputs are applied once and in order, however often it drops. */
export class Connection implements Client {
  readonly status = signal<Status>("connecting");
  readonly trouble = signal("");
  /** Resolves when the updates so far are on the screen. The server paces its output by this. */
  whenDrawn = (): Promise<void> => Promise.resolve();
  private readonly sender = 1 + Math.floor(Math.random() * (Number.MAX_SAFE_INTEGER - 1));
  private readonly counts = { input: 0, query: 0 };
  private requests: Request[] = [];
  private panels: Panel[] = [];
  private lastStep: number | undefined;
  private socket: WebSocket | undefined;
  private failures = 0;
  /** Doubles when a pong is missed: on a slow link it may be queued behind one large message. */
  private pongWait = PONG_MS;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly url: string,
    private readonly onUpdate: (update: Update) => void,
  ) {
    this.connect();
  }

  get hasUnsavedInput(): boolean {
    return this.requests.some(({ kind }) => kind === "input");
  }

  async send(input: Input | Promise<Input | undefined>): Promise<boolean> {
    if ("type" in input && input.type === "interrupt")
      this.finish(({ body, number }) => body?.type === "line" && !number, { error: "" });
    return !(await this.enqueue("input", input));
  }

  async ask<Q extends KnownQuery>(query: Q): Promise<Replies[Q["type"]]> {
    const offline = this.status.peek() === "reconnecting" || this.status.peek() === "stopped";
    const reply = offline ? undefined : await this.enqueue("query", query);
    if (!reply) throw new OfflineError();
    if ("error" in reply) throw new Error(String(reply.error));
    return reply as Replies[Q["type"]];
  }

  watch(panels: Panel[]): void {
    if (String(panels) === String(this.panels)) return;
    this.panels = panels;
    this.transmit({ type: "panels", panels });
  }

  private enqueue(
    kind: Request["kind"],
    body: Input | Query | Promise<Input | undefined>,
  ): Promise<object | undefined> {
    return new Promise((settle) => {
      const request: Request = { kind, sentSize: 0, settle };
      this.requests.push(request);
      if ("type" in body) this.fill(request, body);
      else void body.then((input) => this.fill(request, input));
    });
  }

  private fill(request: Request, body: Input | Query | undefined): void {
    // The server would close the socket on a larger message, and again at every resend.
    if (body && new TextEncoder().encode(JSON.stringify(body)).length <= MESSAGE_BYTES) {
      request.body = body;
    } else {
      const refusal = { seq: 0, error: gettext("That is too long to send.") };
      if (body && request.kind === "input") this.onUpdate({ type: "update", refused: [refusal] });
      this.finish((other) => other === request, refusal);
    }
    this.flush();
  }

  private connect(): void {
    const socket = new WebSocket(this.url);
    this.socket = socket;
    this.setTimer(PONG_MS, () => this.drop());
    socket.onopen = () => {
      this.transmit({
        type: "hello",
        sender: this.sender,
        last: this.lastStep,
        panels: this.panels,
        paced: true,
      });
      this.flush();
    };
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = ({ code }) => this.drop(code);
  }

  private drop(code = 0): void {
    if (this.socket) {
      this.socket.onclose = this.socket.onmessage = this.socket.onopen = null;
      this.socket.close();
    }
    this.socket = undefined;
    for (const request of this.requests) request.sentSize = 0;
    clearTimeout(this.timer);
    this.status.value = FINAL_CLOSE_CODES.includes(code) ? "stopped" : "reconnecting";
    if (this.status.value === "stopped") {
      this.finish(({ kind }) => kind === "query", undefined);
      return;
    }
    // Spread out, so that a class does not come back to a restarted server in one instant.
    const pause = (RETRY_MS[this.failures++] ?? 2000) * (1 + Math.random() / 2);
    this.setTimer(pause, () => this.connect());
  }

  /** One timer serves retries, pings and the wait for a pong, as only one is ever due. */
  private setTimer(delay: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delay);
  }

  /** A ping can be stuck behind an upload, so a socket is kept for as long as it is draining. */
  private awaitPong(): void {
    const unsent = () => this.socket?.bufferedAmount ?? 0;
    const before = unsent();
    this.setTimer(this.pongWait, () => {
      if (unsent() < before) return this.awaitPong();
      this.pongWait = Math.min(2 * this.pongWait, LONGEST_PONG_MS);
      this.drop();
    });
  }

  private receive(message: ServerMessage): void {
    this.setTimer(PING_MS, () => {
      this.transmit({ type: "ping" });
      this.awaitPong();
    });
    if (message.type === "pong") this.pongWait = PONG_MS;
    if (message.type === "ping") {
      const { socket } = this;
      void this.whenDrawn().then(() => socket === this.socket && this.transmit({ type: "pong" }));
    }
    if (message.type === "trouble") {
      this.trouble.value = message.message;
      this.status.value = "trouble";
    }
    if (message.type !== "update") return;
    this.failures = 0;
    this.status.value = "connected";
    this.lastStep = message.steps?.at(-1)?.number ?? this.lastStep;
    this.onUpdate(message);
    const numbered = (kind: Request["kind"], number: number) => (request: Request) =>
      request.kind === kind && request.number === number;
    for (const refusal of message.refused ?? [])
      this.finish(numbered("input", refusal.seq), refusal);
    for (const { id, reply } of message.replies ?? [])
      this.finish(numbered("query", id), reply as object);
    this.finish(
      ({ kind, number = Infinity }) => kind === "input" && number <= (message.ack ?? 0),
      undefined,
    );
    this.flush();
  }

  private finish(matches: (request: Request) => boolean, answer: object | undefined): void {
    for (const request of this.requests.filter(matches)) request.settle(answer);
    this.requests = this.requests.filter((request) => !matches(request));
  }

  private flush(): void {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    let size = 0;
    // An input that is being prepared may need a query's reply, so queries do not wait for it.
    const unprepared = this.requests.findIndex(({ body }) => !body);
    const ready = this.requests.filter(
      ({ kind }, index) => kind === "query" || unprepared < 0 || index < unprepared,
    );
    for (const request of ready.slice(0, WINDOW_MESSAGES)) {
      if (size > WINDOW_CHARACTERS) return;
      request.number ??= ++this.counts[request.kind];
      request.sentSize ||= this.transmit(
        request.kind === "input"
          ? { type: "input", seq: request.number, input: request.body as Input }
          : { type: "query", id: request.number, query: request.body as Query },
      );
      size += request.sentSize;
    }
  }

  private transmit(message: ClientMessage): number {
    if (this.socket?.readyState !== WebSocket.OPEN) return 0;
    // Half of a surrogate pair is not valid in the server's JSON, and would end the connection.
    const text = JSON.stringify(message, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
    this.socket.send(text);
    return text.length;
  }
}
