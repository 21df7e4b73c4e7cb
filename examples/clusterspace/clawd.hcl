host "clusterspace" {}

plugin "notes" {
  source = "path:./notes"

  # Only this plugin's tools see the variable. The rest of the app does not.
  env = { NOTES_PATH = "~/.local/state/notes/notes.md" }
}
