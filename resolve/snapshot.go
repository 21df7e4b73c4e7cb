package resolve

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"clawd/generations/store"
	"clawd/resolve/contract"
	"clawd/resolve/local"
	"clawd/schema"
)

// snapshot copies a checkout into the store.
func (j *job) snapshot(ctx context.Context, folder string) (schema.Path, error) {
	j.Folders = []string{folder}
	if entry := j.opt.Snapshots[j.Config.Name]; entry != "" && j.Store.Has(entry) {
		return j.useSnapshot(entry), nil
	}
	shot, err := local.Snapshot(ctx, j.Store, folder, local.Options{
		Exclude: j.private,
		Force:   contract.Named(folder),
		Known:   j.Memo.knownSnapshots(),
	})
	if err != nil {
		return "", err
	}
	j.Memo.keepSnapshot(shot.Fingerprint, shot.Entry)
	j.Folders = shot.Dirs
	return j.useSnapshot(shot.Entry), nil
}

func (j *job) useSnapshot(entry store.Entry) schema.Path {
	j.Snapshot, j.Trees = entry, append(j.Trees, entry)
	return schema.TreePath(string(entry))
}

// SecretFiles lists the files that hold the secrets of any plugin in the config.
func SecretFiles(cfg *schema.Config) []string {
	var files []string
	for _, plugin := range cfg.Plugins {
		for _, file := range plugin.Secrets {
			files = append(files, file)
		}
		for name, value := range plugin.Env {
			if strings.HasSuffix(name, "_FILE") {
				files = append(files, value)
			}
		}
		for _, name := range plugin.PassEnv {
			if value := os.Getenv(name); strings.HasSuffix(name, "_FILE") && filepath.IsAbs(value) {
				files = append(files, value)
			}
		}
	}
	return files
}

// privateFiles lists what no snapshot may hold. The config has other plugins'
// values, and with the lockfile in it a snapshot would change each time it was pinned.
func privateFiles(cfg *schema.Config) []string {
	files := SecretFiles(cfg)
	if cfg.Path != "" {
		files = append(files, cfg.Path, LockPath(cfg.Path))
	}
	return files
}
