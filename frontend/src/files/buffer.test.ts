import { expect, test } from "vitest";
import type { Input } from "../lab/wire";
import { Buffer, type Draft, type FileStore } from "./buffer";
import { fromBase64 } from "./bytes";

async function open(text: string, draft?: Draft) {
  const file = { content: btoa(text), version: "1", writable: true };
  const write = (content: string) => Object.assign(file, { content, version: `${file.version}+` });
  const client = {
    read: async () => ({ ...file, bytes: fromBase64(file.content) }),
    send: async (prepared: Promise<Input | undefined>) => {
      const input = await prepared;
      if (input?.type === "save_file" && input.base_version === file.version) write(input.content);
      return true;
    },
  } as FileStore;
  const buffer = new Buffer("/home/s/a", client, draft);
  await buffer.refresh();
  return {
    buffer,
    stored: () => atob(file.content),
    changeElsewhere: (to: string) => write(btoa(to)),
  };
}

test("an untouched file follows what a job writes", async () => {
  const { buffer, changeElsewhere } = await open("one");
  changeElsewhere("two");
  await buffer.refresh();
  expect([buffer.text.value, buffer.dirty.value]).toEqual(["two", false]);
});

test("saving over another change loses neither text until the student chooses", async () => {
  const { buffer, stored, changeElsewhere } = await open("one");
  buffer.text.value = "mine";
  changeElsewhere("theirs");
  expect(await buffer.save()).toBe(false);
  expect([buffer.text.value, stored(), buffer.conflict.value?.text]).toEqual([
    "mine",
    "theirs",
    "theirs",
  ]);
  buffer.resolve("mine");
  await buffer.refresh();
  expect([stored(), buffer.dirty.value]).toEqual(["mine", false]);
});

test.each(["more", "one"])(
  "typing %j while a save is on its way is kept, and is no conflict",
  async (typed) => {
    const { buffer, stored } = await open("one");
    buffer.text.value = "two";
    const saving = buffer.save();
    await Promise.resolve();
    buffer.text.value = typed;
    await saving;
    expect([stored(), buffer.text.value, buffer.conflict.value]).toEqual(["two", typed, undefined]);
  },
);

test("a draft from before a reload meets the change made meanwhile", async () => {
  const { buffer } = await open("theirs", { text: "mine", base: { text: "one", version: "0" } });
  expect([buffer.text.value, buffer.conflict.value?.text]).toEqual(["mine", "theirs"]);
});

test("bytes that are not UTF-8 are not offered for editing", async () => {
  expect((await open("caf\xe9")).buffer.binary.value).toBe(true);
});
