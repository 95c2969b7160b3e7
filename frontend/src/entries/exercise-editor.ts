import { runEditor } from "../staff/editor";

runEditor();
