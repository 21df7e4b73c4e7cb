package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"clawd/resolve/git/pack"
	"clawd/resolve/web"
	"clawd/schema"
)

// The packets that carry no text. As arguments to encode, they stand for themselves.
const (
	flush     = "0000"
	delimiter = "0001"
)

var (
	errCutShort = errors.New("the answer was cut short")
	errNotGit   = errors.New("the answer is not git's protocol")
)

// refusal is a server's own account of why it will not answer.
type refusal string

func (r refusal) Error() string { return "the server says: " + string(r) }

func encode(lines ...string) ([]byte, error) {
	var out strings.Builder
	encoder := pktline.NewEncoder(&out)
	for _, line := range lines {
		if line == flush || line == delimiter {
			out.WriteString(line)
		} else if err := encoder.EncodeString(line + "\n"); err != nil {
			return nil, err
		}
	}
	return []byte(out.String()), nil
}

// packets reads an answer, and stops one that never ends.
type packets struct {
	input   *bufio.Reader
	scanner *pktline.Scanner
	count   int
	left    int64
}

func newPackets(r io.Reader) *packets {
	input := bufio.NewReader(r)
	return &packets{input: input, scanner: pktline.NewScanner(input), left: schema.MaxTreeBytes / 4}
}

// next returns a payload, valid until the next call. It is empty for a flush or a delimiter.
func (p *packets) next() ([]byte, error) {
	head, err := p.input.Peek(len(delimiter))
	switch {
	case err != nil:
	case p.left < 0:
		return nil, pack.TooLarge()
	case string(head) == delimiter: // which go-git's scanner predates
		p.left -= int64(len(head))
		_, err := p.input.Discard(len(head))
		return nil, err
	case p.scanner.Scan():
		p.count++
		p.left -= int64(len(head) + len(p.scanner.Bytes()))
		return p.scanner.Bytes(), nil
	default:
		err = p.scanner.Err()
	}
	var line *pktline.ErrorLine
	switch {
	case errors.As(err, &line):
		return nil, refusal(line.Text)
	case errors.Is(err, pktline.ErrInvalidPktLen):
		return nil, errNotGit
	case err == nil, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, web.Transient(errCutShort)
	}
	return nil, err
}

// section calls each for every line up to the next flush or delimiter.
func (p *packets) section(each func(line string) error) error {
	for {
		payload, err := p.next()
		if err != nil || len(payload) == 0 {
			return err
		}
		if err := each(strings.TrimSuffix(string(payload), "\n")); err != nil {
			return err
		}
	}
}

// maxKeepAlives is ten minutes' worth of what git sends while it prepares a pack.
const maxKeepAlives = 120

// packData is the packfile within an answer. It keeps its error, which says
// more than what the pack's parser makes of it.
type packData struct {
	packets    *packets
	pending    []byte
	remark     string // the server's last, often the cause of the error that follows
	keepAlives int
	err        error
}

func (d *packData) Read(buffer []byte) (int, error) {
	for len(d.pending) == 0 && d.err == nil {
		var payload []byte
		if payload, d.err = d.packets.next(); len(payload) == 0 {
			d.err = cmp.Or(d.err, io.EOF)
			break
		}
		switch sideband.Channel(payload[0]) {
		case sideband.PackData:
			if d.pending = payload[1:]; len(d.pending) == 0 {
				if d.keepAlives++; d.keepAlives > maxKeepAlives {
					d.err = fmt.Errorf("%w but signs of life", web.ErrStalled)
				}
			}
		case sideband.ProgressMessage:
			d.remark = string(payload[1:])
		default:
			d.err = refusal(strings.Join(strings.Fields(d.remark+" "+strings.Trim(string(payload[1:]), "\x00")), " "))
		}
	}
	if len(d.pending) == 0 {
		return 0, d.err
	}
	n := copy(buffer, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}
