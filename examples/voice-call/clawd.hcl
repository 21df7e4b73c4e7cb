# The plugin calls no real service, so any text will do for the token:
#   mkdir -p ~/.secrets && (umask 077; echo example > ~/.secrets/twilio)
plugin "voice-call" {
  source  = "path:./plugin"
  env     = { TWILIO_ACCOUNT_SID = "AC-example" }
  secrets = { TWILIO_AUTH_TOKEN = "~/.secrets/twilio" }

  # Merged over plugin/config/defaults.json, and checked against schema.json beside it.
  settings = {
    from     = "+15555550100"
    greeting = "Hello, this is Sam's assistant."
  }
}
