package actions

import (
	"fmt"
	"os"

	"hubbub/agent/llm"
	"hubbub/guardrails"
	"hubbub/hub/action"
)

const (
	maxFiles = 16
	// maxFileBytes is for all of a step's files. As base64 they still fit Anthropic's 32 MB.
	maxFileBytes = 20 << 20
)

// readFiles reads a list of paths in the run's folder.
func readFiles(call action.Call, list, kinds string, suits func(llm.File) bool) ([]llm.File, error) {
	if listed := len(call.List(list)); listed > maxFiles {
		return nil, invalid(fmt.Errorf("%s lists %d files, and the limit is %d", list, listed, maxFiles))
	}
	read, err := call.Files(list, maxFileBytes)
	if err != nil {
		return nil, guardrails.Errorf(guardrails.Validation, "In %s: %v.", list, err)
	}
	var files []llm.File
	for _, f := range read {
		file, ok := llm.NewFile(f.Name, f.Content)
		if !ok || !suits(file) {
			return nil, guardrails.Errorf(guardrails.Validation, "In %s: %s is not a %s file. Convert it to one.", list, file.Name, kinds)
		}
		files = append(files, file)
	}
	return files, nil
}

func writeWithin(dir, name string, content []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(name, content, 0o600)
}
