import type { Input, MaxFileSize, MaxUploadSize, Query, Replies } from "./wire";

/** The most that one save holds. Its type is the server's value, so the two must agree. */
export const MAX_FILE_SIZE: MaxFileSize = 2_097_152;
export const MAX_UPLOAD_SIZE: MaxUploadSize = 41_943_040;

/** The queries that this page asks. */
export type KnownQuery = Extract<Query, { type: keyof Replies }>;

/** What the terminal and the editor need of a lab. */
export interface Client {
  /**
   * Resolves to whether the lab took the input, after however many reconnections that needs.
   * A promise keeps its place in the order of inputs, and gives it up by resolving to undefined.
   */
  send(input: Input | Promise<Input | undefined>): Promise<boolean>;
  /** Rejects with the reason if the lab refuses or cannot be reached. */
  ask<Q extends KnownQuery>(query: Q): Promise<Replies[Q["type"]]>;
}
