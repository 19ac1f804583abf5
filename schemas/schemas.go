// Package schemas holds the JSON Schemas of scenario, component and config files, for editors.
package schemas

import "embed"

// Files has scenario.json, component.json and config.json.
//
//go:embed *.json
var Files embed.FS
