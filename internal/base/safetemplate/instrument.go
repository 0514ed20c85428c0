package safetemplate

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// These functions are added to a template after it is parsed, so its author cannot call them.
const (
	spendFunction = "_spend"
	weighFunction = "_weigh"
)

const (
	// stepCost is what one pass through a loop costs beyond its length.
	stepCost = 64
	// callCost keeps the stack of a template that calls itself to a few megabytes.
	callCost = 4096
)

func (t *Template) instrumentTree(tree *parse.Tree) {
	cost := len(tree.Root.String())
	if tree.Name != rootName {
		cost += callCost
	}
	t.instrumentList(tree.Root)
	payFirst(tree.Root, cost)
}

func (t *Template) instrumentList(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			t.instrumentPipe(node.Pipe)
			if len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds, call(weighFunction, node.Pos))
			}
		case *parse.IfNode:
			t.instrumentBranch(&node.BranchNode)
		case *parse.WithNode:
			t.instrumentBranch(&node.BranchNode)
		case *parse.RangeNode:
			cost := stepCost + len(node.List.String())
			t.instrumentBranch(&node.BranchNode)
			payFirst(node.List, cost)
		case *parse.TemplateNode:
			t.hasLogic = true
			t.instrumentPipe(node.Pipe)
			if node.Name == rootName {
				payFirst(list, callCost)
			}
		}
	}
}

func (t *Template) instrumentBranch(branch *parse.BranchNode) {
	t.hasLogic = true
	t.instrumentPipe(branch.Pipe)
	t.instrumentList(branch.List)
	t.instrumentList(branch.ElseList)
}

// comparisons are Go's own functions that read, or on an error print, whole values. They cannot be wrapped.
var comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge", "index"}

func (t *Template) instrumentPipe(pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	var commands []*parse.CommandNode
	for position, command := range pipe.Cmds {
		for _, argument := range command.Args {
			t.instrumentArgument(argument)
		}
		if name, isCall := command.Args[0].(*parse.IdentifierNode); isCall && slices.Contains(comparisons, name.Ident) {
			weighArguments(command, name.Ident)
			if position > 0 {
				commands = append(commands, call(weighFunction, command.Pos))
			}
		}
		commands = append(commands, command)
	}
	pipe.Cmds = commands
}

func weighArguments(command *parse.CommandNode, function string) {
	first := 1
	if function == "index" {
		first = 2 // Only the keys are read whole.
	}
	for i := first; i < len(command.Args); i++ {
		switch command.Args[i].(type) {
		case *parse.NilNode, *parse.NumberNode, *parse.StringNode, *parse.BoolNode:
		default:
			command.Args[i] = pipeOf(call(weighFunction, command.Pos, command.Args[i]))
		}
	}
}

func (t *Template) instrumentArgument(node parse.Node) {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		t.hasLogic = true
		t.functions.Insert(node.Ident)
	case *parse.FieldNode:
		t.words.Insert(node.Ident...)
	case *parse.VariableNode:
		t.words.Insert(node.Ident...)
	case *parse.StringNode:
		t.words.Insert(node.Text)
	case *parse.ChainNode:
		t.words.Insert(node.Field...)
		t.instrumentArgument(node.Node)
	case *parse.PipeNode:
		t.instrumentPipe(node)
	}
}

func payFirst(list *parse.ListNode, cost int) {
	amount := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: list.Pos, IsInt: true, Int64: int64(cost), Text: strconv.Itoa(cost)}
	action := &parse.ActionNode{NodeType: parse.NodeAction, Pos: list.Pos, Pipe: pipeOf(call(spendFunction, list.Pos, amount))}
	list.Nodes = append([]parse.Node{action}, list.Nodes...)
}

func call(function string, position parse.Pos, arguments ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetPos(position)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: position, Args: append([]parse.Node{name}, arguments...)}
}

func pipeOf(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{command}}
}
