/** What the server wraps around the lab's messages. See docs/protocol.md. */
import type { Aid, Delta, JobChanged, LabEvent, Millis, Prompt } from "./messages";

export interface Config {
  mode: "student" | "watch" | "replay";
  lab: number | string;
  socket: string;
  version: number;
  student: string;
  hidden: Aid[];
  clock: "free" | "manual";
  graded: boolean;
  read_only?: boolean;
  replay?: string;
}

export interface Step {
  number: number;
  now: Millis;
  events: LabEvent[];
}

export interface Check {
  name: string;
  title: string;
  points: number;
  possible: number;
  passed: boolean;
  message: string;
  hints: string[];
  hints_left: number;
}

export interface Question {
  name: string;
  prompt: string;
  choices?: string[];
  tries_left: number;
  given: string | null;
  locked: boolean;
}

export interface Grade {
  hidden: boolean;
  points: number | null;
  possible: number;
  checks: Check[];
  questions: Question[];
  help_wanted: boolean;
  closed: boolean;
  /** Per cent off the marks of work that is done now. */
  penalty: number;
}

export interface Standing {
  attempt: number;
  version: number;
  started_at: Millis;
  attempts_left: number | null;
  read_only: boolean;
}

export interface Update {
  type: "update";
  fresh?: boolean;
  steps?: Step[];
  jobs?: JobChanged[];
  prompt?: Prompt;
  clock?: { now: Millis; speed: number };
  ack?: number;
  refused?: { seq: number; error: string }[];
  replies?: { id: number; reply: object }[];
  panels_fresh?: boolean;
  panels?: Delta[];
  grade?: Grade;
  standing?: Standing;
}

export type ServerMessage =
  Update | { type: "trouble"; message: string } | { type: "ping" | "pong" };
