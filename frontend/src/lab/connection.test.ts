import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Connection } from "./connection";
import type { Input } from "./wire";

let sockets: FakeSocket[];

class FakeSocket {
  static OPEN = 1;
  readyState = 0;
  bufferedAmount = 0;
  sent: { type: string; seq?: number; last?: number; input?: { type: string } }[] = [];
  onopen?: () => void;
  onclose?: (event: { code: number }) => void;
  onmessage?: (event: { data: string }) => void;
  constructor() {
    sockets.push(this);
  }
  send(text: string) {
    this.sent.push(JSON.parse(text));
  }
  close() {
    this.readyState = 3;
  }
  update(fields: object) {
    this.onmessage?.({ data: JSON.stringify({ type: "update", ...fields }) });
  }
}

function accept(): FakeSocket {
  const socket = sockets.at(-1) as FakeSocket;
  socket.readyState = FakeSocket.OPEN;
  socket.onopen?.();
  socket.update({});
  return socket;
}

function open() {
  const connection = new Connection("ws://lab", () => {});
  const type = (count: number) =>
    Array.from({ length: count }, () => connection.send({ type: "line", text: "ls" }));
  return { connection, type, socket: accept() };
}

beforeEach(() => {
  sockets = [];
  vi.useFakeTimers();
  vi.stubGlobal("WebSocket", FakeSocket);
});
afterEach(() => vi.useRealTimers());

test("a new socket resumes after the last step and resends what was not acknowledged", () => {
  const { type, socket } = open();
  type(2);
  socket.update({ ack: 1, steps: [{ number: 7 }] });
  socket.onclose?.({ code: 1006 });
  type(1);
  vi.advanceTimersByTime(500);
  expect(accept().sent).toMatchObject([{ type: "hello", last: 7 }, { seq: 2 }, { seq: 3 }]);
});

test("a long paste waits for acknowledgements, and Ctrl-C drops what has not left", () => {
  const { connection, type, socket } = open();
  type(1000);
  expect(socket.sent.at(-1)?.seq).toBe(200);
  socket.update({ ack: 50 });
  void connection.send({ type: "interrupt", abandoned: "" });
  socket.update({ ack: 250 });
  expect(socket.sent.at(-1)).toMatchObject({ seq: 251, input: { type: "interrupt" } });
});

test("the sender learns which inputs were refused", async () => {
  const { type, socket } = open();
  const outcomes = Promise.all(type(2));
  socket.update({ ack: 2, refused: [{ seq: 1, error: "no" }] });
  expect(await outcomes).toEqual([false, true]);
});

test("a socket that answers no ping is replaced", () => {
  const { connection, socket } = open();
  vi.advanceTimersByTime(31_000);
  expect(socket.sent.at(-1)).toEqual({ type: "ping" });
  expect([connection.status.value, sockets.length]).toEqual(["reconnecting", 2]);
});

test("being signed out stops the retries and fails the queries", async () => {
  const { connection, socket } = open();
  const reply = connection.ask({ type: "history" });
  socket.onclose?.({ code: 4403 });
  await expect(reply).rejects.toThrow("no connection");
  vi.advanceTimersByTime(60_000);
  expect([connection.status.value, sockets.length]).toEqual(["stopped", 1]);
});

test("an input too large for the socket is refused here, and blocks nothing", async () => {
  const { connection, type, socket } = open();
  expect(await connection.send({ type: "line", text: "é".repeat(2_000_000) })).toBe(false);
  type(1);
  expect(socket.sent.slice(1)).toMatchObject([{ seq: 1, input: { text: "ls" } }]);
});

test("an input that is still being prepared holds back later inputs, but not queries", async () => {
  const { connection, type, socket } = open();
  void connection.send(Promise.resolve<Input>({ type: "reset" }));
  type(1);
  void connection.ask({ type: "history" });
  expect(socket.sent.slice(1)).toMatchObject([{ type: "query" }]);
  await vi.advanceTimersByTimeAsync(0);
  expect(socket.sent.slice(2)).toMatchObject([
    { seq: 1, input: { type: "reset" } },
    { seq: 2, input: { type: "line" } },
  ]);
});

test("a query that a dropped socket left unanswered is asked again", async () => {
  const { connection, socket } = open();
  const reply = connection.ask({ type: "history" });
  socket.onclose?.({ code: 1006 });
  vi.advanceTimersByTime(500);
  accept().update({ replies: [{ id: 1, reply: { lines: ["ls"] } }] });
  expect(await reply).toEqual({ lines: ["ls"] });
});

test("a socket that is still sending an upload is not taken for dead", () => {
  const { connection, socket } = open();
  for (socket.bufferedAmount = 100; socket.bufferedAmount > 0; socket.bufferedAmount--)
    vi.advanceTimersByTime(1000);
  expect([connection.status.value, sockets.length]).toEqual(["connected", 1]);
});

test("the server's ping is answered once the output before it is drawn", async () => {
  const { connection, socket } = open();
  connection.whenDrawn = () => new Promise((drawn) => setTimeout(drawn, 100));
  socket.onmessage?.({ data: '{"type":"ping"}' });
  await vi.advanceTimersByTimeAsync(99);
  expect(socket.sent).toMatchObject([{ type: "hello", paced: true }]);
  await vi.advanceTimersByTimeAsync(1);
  expect(socket.sent.at(-1)).toEqual({ type: "pong" });
});

test("half of an emoji is sent as a replacement character", () => {
  const { connection, socket } = open();
  void connection.send({ type: "line", text: "a\ud83d" });
  expect(socket.sent.at(-1)).toMatchObject({ input: { text: "a\ufffd" } });
});
