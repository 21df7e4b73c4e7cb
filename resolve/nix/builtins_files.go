package nix

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"
)

func (t table) files() {
	t.def("import", 1, func(e *Evaluator, args []Value) Value { return e.importFile(e.path(args[0])) })
	t.def("scopedImport", 2, func(e *Evaluator, args []Value) Value {
		scope, file := e.attrs(args[0]), e.nixFile(e.path(args[1]))
		e.allocEach(len(scope.names), entrySize)
		return e.eval(e.parse(e.readFile(file), file, scope.names).root, &frame{slots: scope.vals})
	})
	t.def("toPath", 1, func(e *Evaluator, args []Value) Value { return e.path(args[0]) })
	t.def("readFile", 1, func(e *Evaluator, args []Value) Value { return e.readFile(e.path(args[0])) })
	t.def("hashFile", 2, func(e *Evaluator, args []Value) Value {
		return e.hash(e.str(args[0]), e.readFile(e.path(args[1])))
	})
	t.def("readFileType", 1, func(e *Evaluator, args []Value) Value { return fileType(e.lstat(e.path(args[0]))) })
	t.def("readDir", 1, func(e *Evaluator, args []Value) Value {
		dir := e.path(args[0])
		entries, err := e.disk().ReadDir(dir)
		e.checkRead(dir, err)
		e.allocEach(len(entries), 2*entrySize)
		all := make([]attr, len(entries))
		for i, entry := range entries {
			all[i] = attr{name: entry.Name(), val: fileType(entry.Type())}
		}
		return e.collect(all)
	})
	t.def("pathExists", 1, func(e *Evaluator, args []Value) Value {
		file := e.path(args[0])
		info, err := e.disk().Lstat(file)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return false
		}
		e.checkRead(file, err)
		text, _ := e.force(args[0]).(string)
		wantDir := strings.HasSuffix(text, "/") || strings.HasSuffix(text, "/.")
		return !wantDir || e.isDir(file, info.Mode())
	})
}

// disk returns the file system for one operation.
func (e *Evaluator) disk() FS {
	if e.opt.FS == nil {
		e.failAs(ErrUnsupported, "no files can be read here")
	}
	e.work(400) // a few system calls
	return e.opt.FS
}

// checkRead names the file as the Nix code knows it, not by its place on the disk.
func (e *Evaluator) checkRead(file string, err error) {
	if err == nil {
		return
	}
	if errors.Is(err, fs.ErrNotExist) {
		e.failAs(err, "%s does not exist", e.display(file))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		e.failAs(err, "cannot read %s: %v", e.display(file), pathErr.Err)
	}
	e.check(err)
}

func (e *Evaluator) lstat(file string) fs.FileMode {
	info, err := e.disk().Lstat(file)
	e.checkRead(file, err)
	return info.Mode()
}

func (e *Evaluator) readFile(file string) string {
	data, err := e.disk().ReadFile(file)
	e.checkRead(file, err)
	e.allocEach(len(data), 2)
	return string(data)
}

func fileType(mode fs.FileMode) string {
	switch mode.Type() {
	case 0:
		return "regular"
	case fs.ModeDir:
		return "directory"
	case fs.ModeSymlink:
		return "symlink"
	}
	return "unknown"
}

func (e *Evaluator) isDir(file string, mode fs.FileMode) bool {
	if mode.Type() != fs.ModeSymlink {
		return mode.IsDir()
	}
	entries, err := e.disk().ReadDir(file)
	e.allocEach(len(entries), entrySize)
	return err == nil
}

// nixFile returns the file that importing a path reads.
func (e *Evaluator) nixFile(file string) string {
	const maxLinks = 40
	links, canReadLinks := e.opt.FS.(interface {
		ReadLink(path string) (string, error)
	})
	for range maxLinks {
		switch mode := e.lstat(file); {
		case mode.Type() == fs.ModeSymlink && canReadLinks:
			target, err := links.ReadLink(file)
			e.checkRead(file, err)
			if !path.IsAbs(target) {
				target = path.Join(path.Dir(file), target)
			}
			file = path.Clean(target)
		case e.isDir(file, mode):
			file = path.Join(file, "default.nix")
		default:
			return file
		}
	}
	e.failf("cannot read %s: too many links", e.display(file))
	return ""
}

// importFile returns a file's unforced value, which all its importers share.
func (e *Evaluator) importFile(name string) Value {
	if v, ok := e.imports[name]; ok {
		return v
	}
	if e.opt.Parsed != nil {
		if f := e.opt.Parsed(name); f != nil {
			if _, ok := e.imports[f.path]; !ok {
				e.imports[f.path] = &Thunk{code: f.root, env: &frame{}}
			}
			e.imports[name] = e.imports[f.path]
			return e.imports[name]
		}
	}
	file := e.nixFile(name)
	if _, ok := e.imports[file]; !ok {
		e.imports[file] = &Thunk{code: e.parse(e.readFile(file), file, nil).root, env: &frame{}}
	}
	e.imports[name] = e.imports[file]
	return e.imports[name]
}
