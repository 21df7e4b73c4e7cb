package cmd_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clawd/cmd/clawdtest"
)

func TestMain(m *testing.M) { clawdtest.Main(m) }

func TestScripts(t *testing.T) { testscript.Run(t, clawdtest.Scripts(t, "testdata/script")) }
