import "../styles/site.css";
import { enhancePage } from "../site/enhance";
import { offerThemes } from "../site/theme";

offerThemes();
enhancePage();
