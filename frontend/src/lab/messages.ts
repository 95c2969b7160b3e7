/** Inputs, events, queries and panel deltas as JSON. See docs/protocol.md. */

export type Millis = number;
export type Span = [first: number, stop: number];
export type Aid = "schedule" | "map" | "why" | "diagnosis" | "lint" | "rewind" | "what_if";
export type Panel = "schedule" | "map" | "files";

export const MAX_FILE_SIZE = 2 * 1024 * 1024;
export const MAX_ANSWER_LENGTH = 200;

export type Input =
  | { type: "line"; text: string }
  | { type: "key"; data: string }
  | { type: "interrupt"; abandoned: string }
  | { type: "suspend" | "end_of_input" | "skip_to_job_event" | "skip_until_done" }
  | { type: "resize"; columns: number; rows: number }
  | { type: "advance_to"; time: Millis }
  | { type: "save_file"; path: string; content: string; base_version: string | null }
  | { type: "answer"; name: string; value: string }
  | { type: "speed"; speed: number }
  | { type: "reset" }
  | { type: "rewind"; step: number };

export interface Prompt {
  type: "prompt";
  mode: "command" | "input" | "keys" | "busy";
  text: string;
  silent?: boolean;
}

export interface Job {
  id: number;
  label: string;
  name: string;
  state: string;
  partition: string;
  nodes: number;
  cpus: number;
  time_limit: Millis | null;
  submit: Millis;
  start: Millis | null;
  end: Millis | null;
}

export interface JobChanged extends Job {
  type: "job_changed";
  exit_code: string;
}

export type LabEvent =
  | Prompt
  | JobChanged
  | { type: "output"; text: string; stderr: boolean }
  | { type: "entered"; prompt: string; text: string }
  | { type: "clock"; now: Millis }
  | { type: "open_editor"; path: string }
  | { type: "file_saved"; path: string; version: string }
  | { type: "save_refused"; path: string; reason: string; conflict: boolean }
  | { type: "notice"; kind: "injection" | "mail" | "limit" | "answer"; text: string }
  | { type: "mistake"; kind: string; summary: string };

export interface JobView extends Job {
  user: string;
  own: boolean;
  reason: string;
  spans: Span[];
  share: number;
  depends_on: [kind: string, job: number][];
}

export interface Reservation {
  name: string;
  start: Millis;
  end: Millis;
  spans: Span[];
}

export interface NodeRun {
  span: Span;
  state: string;
  reason: string;
  cpus: number;
  cpus_used: number;
  memory_mb: number;
  memory_used_mb: number;
  gpus: number;
  gpus_used: number;
}

export interface FileEntry {
  path: string;
  kind: "file" | "folder" | "link";
  size: number;
  modified: Millis;
  version: string;
}

export interface Layout {
  type: "layout";
  names: string[];
  partitions: Record<string, Span[]>;
}

export type Delta =
  | Layout
  | { type: "jobs"; changed: JobView[]; removed: number[]; omitted: number }
  | { type: "reservations"; reservations: Reservation[] }
  | { type: "nodes"; changed: NodeRun[] }
  | {
      type: "files";
      home: string;
      changed: FileEntry[];
      removed: string[];
      complete: boolean;
      truncated: boolean;
    };

export interface FileContent {
  path: string;
  content: string;
  version: string;
  writable: boolean;
}

export interface Explanation {
  job: number;
  reason: string;
  sentences: string[];
  blockers: number[];
  expected_start: Millis | null;
  suggestions: { text: string; options: string }[];
}

export interface Usage {
  resource: "time" | "cpus" | "memory" | "gpus";
  asked: string;
  used: string;
  share: number | null;
}

export interface Diagnosis {
  job: number;
  state: string;
  usage: Usage[];
  verdict: string;
}

export interface Mark {
  line: number;
  severity: "error" | "warning";
  message: string;
}

export interface Sketch {
  line: string;
  output: string;
  now: Millis;
  jobs: JobView[];
  reservations: Reservation[];
}

export interface Comparison {
  layout: Layout;
  original: Sketch;
  changed: Sketch;
}

export type Query =
  | { type: "complete"; line: string }
  | { type: "history" | "pack_home" }
  | { type: "read_file"; path: string }
  | { type: "why_waiting" | "diagnose"; job: number }
  | { type: "lint_script"; text: string }
  | { type: "commands"; before?: number }
  | { type: "what_if"; step: number; line: string };

export interface Command {
  step: number;
  attempt: number;
  text: string;
  now: Millis;
}

export interface Replies {
  complete: { insert: string; candidates: string[] };
  history: { lines: string[] };
  pack_home: FileContent;
  read_file: FileContent;
  why_waiting: Explanation;
  diagnose: Diagnosis;
  lint_script: { marks: Mark[] };
  commands: { commands: Command[]; more: boolean };
  what_if: Comparison;
}

/** What the parts of the page need of the connection. */
export interface Link {
  /**
   * Resolves to whether the lab took the input, after however many reconnections that needs.
   * A promise keeps its place in the order of inputs, and gives it up by resolving to undefined.
   */
  send(input: Input | Promise<Input | undefined>): Promise<boolean>;
  /** Rejects with the reason if the lab refuses or cannot be reached. */
  ask<Q extends Query>(query: Q): Promise<Replies[Q["type"]]>;
}
