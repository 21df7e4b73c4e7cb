package build

import "testing"

func TestEnginesRanges(t *testing.T) {
	for want, outside := range map[string]bool{
		">=22": false, ">= 18.0.0": false, "22.x": false, "^20.19.0 || >=22.12.0": false, "*": false, ">=v14": false, "20 - 22": false,
		">=24": true, "~22.1": true, ">=18 <22": true, "^20 || ^24": true,
		"latest and greatest": false,
	} {
		if got := outsideRange("22.12.0-nightly", want); got != outside {
			t.Errorf("%q: %v", want, got)
		}
	}
}
