// Reference writes schemas/ and docs/reference/ from the code. Run it at the top of the checkout.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
)

const pagesDir = "docs/reference/"

func main() {
	files, err := generate()
	for path, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// generate returns each file's content by its path.
func generate() (map[string]string, error) {
	files := map[string]string{
		pagesDir + "commands.md":   commandsPage(),
		pagesDir + "conditions.md": conditionsPage(),
		pagesDir + "catalogue.md":  cataloguePage(),
	}
	reflector, err := newReflector()
	if err != nil {
		return nil, err
	}
	for _, f := range formats {
		schema := f.schema(reflector)
		if files[f.schemaPath()], err = encode(schema); err != nil {
			return nil, err
		}
		files[pagesDir+f.name()+".md"] = fieldsPage(f, schema)
	}
	return files, nil
}
