//! Runs a WGSL function, as naga has parsed it, the way that a [`Compiler`] might.

use naga::{Arena, ArraySize, Expression, Function, Handle, Literal, Module, ScalarKind, Statement, Type, TypeInner};

use super::float::Compiler;
use super::value::{Value, each, float};

pub struct Machine<'a> {
    module: &'a Module,
    compiler: Compiler,
    /// The module's, which are zero, and then those of the functions that are running.
    variables: Vec<Value>,
}

struct Frame<'a> {
    expressions: &'a Arena<Expression>,
    values: Vec<Option<Value>>,
    arguments: Vec<Value>,
    first_variable: usize,
}

impl<'a> Frame<'a> {
    fn new(expressions: &'a Arena<Expression>, arguments: Vec<Value>, first_variable: usize) -> Frame<'a> {
        Frame { expressions, values: vec![None; expressions.len()], arguments, first_variable }
    }
}

enum Exit {
    Break,
    Return(Option<Value>),
}

impl<'a> Machine<'a> {
    pub fn run(module: &'a Module, compiler: Compiler, name: &str, arguments: &[Value]) -> Value {
        let mut machine = Machine { module, compiler, variables: Vec::new() };
        machine.variables = module.global_variables.iter().map(|(_, variable)| machine.zero(variable.ty)).collect();
        let (_, function) = module.functions.iter().find(|(_, item)| item.name.as_deref() == Some(name)).unwrap();
        machine.call(function, arguments.to_vec()).unwrap()
    }

    fn zero(&self, ty: Handle<Type>) -> Value {
        let scalar = |kind| self.compiler.cast(&Value::I32(0), kind, true);
        match &self.module.types[ty].inner {
            TypeInner::Scalar(item) if item.kind == ScalarKind::Bool => Value::Bool(false),
            TypeInner::Scalar(item) => scalar(item.kind),
            TypeInner::Vector { size, scalar: item } => Value::List(vec![scalar(item.kind); *size as usize]),
            TypeInner::Array { base, size: ArraySize::Constant(size), .. } => {
                Value::List(vec![self.zero(*base); size.get() as usize])
            }
            TypeInner::Array { .. } => Value::List(Vec::new()),
            TypeInner::Struct { members, .. } => Value::List(members.iter().map(|item| self.zero(item.ty)).collect()),
            other => panic!("{other:?} is unknown here"),
        }
    }

    fn call(&mut self, function: &Function, arguments: Vec<Value>) -> Option<Value> {
        let mut frame = Frame::new(&function.expressions, arguments, self.variables.len());
        for (_, variable) in function.local_variables.iter() {
            let value = variable.init.map(|init| self.value(&frame, init));
            self.variables.push(value.unwrap_or_else(|| self.zero(variable.ty)));
        }
        let exit = self.block(&mut frame, &function.body);
        self.variables.truncate(frame.first_variable);
        if let Err(Exit::Return(value)) = exit { value } else { None }
    }

    fn target(&mut self, pointer: Value) -> &mut Value {
        let Value::Pointer(variable, path) = pointer else { panic!("{pointer:?} is no pointer") };
        path.into_iter().fold(&mut self.variables[variable], |value, at| match value {
            Value::List(items) => &mut items[at],
            _ => panic!("a scalar has no items"),
        })
    }

    fn block(&mut self, frame: &mut Frame, statements: &[Statement]) -> Result<(), Exit> {
        for statement in statements {
            match statement {
                Statement::Emit(range) => {
                    range.clone().for_each(|handle| frame.values[handle.index()] = Some(self.evaluate(frame, handle)))
                }
                Statement::Block(block) => self.block(frame, block)?,
                Statement::If { condition, accept, reject } => {
                    let holds = self.value(frame, *condition) == Value::Bool(true);
                    self.block(frame, if holds { accept } else { reject })?
                }
                Statement::Loop { body, continuing, break_if: None } => loop {
                    match self.block(frame, body) {
                        Err(Exit::Break) => break,
                        exit => exit.and_then(|()| self.block(frame, continuing))?,
                    }
                },
                Statement::Break => return Err(Exit::Break),
                Statement::Return { value } => return Err(Exit::Return(value.map(|value| self.value(frame, value)))),
                Statement::Store { pointer, value } => {
                    let (pointer, value) = (self.value(frame, *pointer), self.value(frame, *value));
                    *self.target(pointer) = value;
                }
                Statement::Call { function, arguments, result } => {
                    let arguments = arguments.iter().map(|&argument| self.value(frame, argument)).collect();
                    let value = self.call(&self.module.functions[*function], arguments);
                    if let Some(result) = result {
                        frame.values[result.index()] = value;
                    }
                }
                other => panic!("{other:?} is unknown here"),
            }
        }
        Ok(())
    }

    fn value(&mut self, frame: &Frame, handle: Handle<Expression>) -> Value {
        frame.values[handle.index()].clone().unwrap_or_else(|| self.evaluate(frame, handle))
    }

    fn evaluate(&mut self, frame: &Frame, handle: Handle<Expression>) -> Value {
        let (module, compiler) = (self.module, self.compiler);
        let mut of = |handle| self.value(frame, handle);
        let item = |base: Value, at: usize| match base {
            Value::Pointer(variable, path) => Value::Pointer(variable, [path, vec![at]].concat()),
            _ => base.items()[at].clone(),
        };
        match frame.expressions[handle] {
            Expression::Literal(Literal::Bool(value)) => Value::Bool(value),
            Expression::Literal(Literal::I32(value)) => Value::I32(value),
            Expression::Literal(Literal::U32(value)) => Value::U32(value),
            Expression::Literal(Literal::F32(value)) => float(value),
            Expression::Constant(constant) => {
                self.evaluate(&Frame::new(&module.global_expressions, Vec::new(), 0), module.constants[constant].init)
            }
            Expression::ZeroValue(ty) => self.zero(ty),
            Expression::FunctionArgument(at) => frame.arguments[at as usize].clone(),
            Expression::GlobalVariable(variable) => Value::Pointer(variable.index(), Vec::new()),
            Expression::LocalVariable(variable) => Value::Pointer(frame.first_variable + variable.index(), Vec::new()),
            Expression::Load { pointer } => {
                let pointer = of(pointer);
                self.target(pointer).clone()
            }
            Expression::Compose { ref components, .. } => Value::List(components.iter().copied().map(of).collect()),
            Expression::Splat { size, value } => Value::List(vec![of(value); size as usize]),
            Expression::Access { base, index } => item(of(base), of(index).integer() as usize),
            Expression::AccessIndex { base, index } => item(of(base), index as usize),
            Expression::Swizzle { size, vector, pattern } => {
                Value::List(pattern[..size as usize].iter().map(|&at| item(of(vector), at as usize)).collect())
            }
            Expression::Unary { op: naga::UnaryOperator::Negate, expr } => each(&[&of(expr)], &|x| x[0].negated()),
            Expression::Unary { expr, .. } => each(&[&of(expr)], &|x| x[0].inverted()),
            Expression::Binary { op, left, right } => {
                each(&[&of(left), &of(right)], &|x| compiler.binary(op, x[0], x[1]))
            }
            Expression::Select { condition, accept, reject } => {
                each(&[&of(reject), &of(accept), &of(condition)], &|x| x[x[2].integer() as usize].clone())
            }
            Expression::As { expr, target } => each(&[&of(expr)], &|x| compiler.cast(x[0], target.kind, true)),
            Expression::Bitcast { expr, ty } => {
                let kind = module.types[ty].inner.scalar_kind().unwrap();
                each(&[&of(expr)], &|x| compiler.cast(x[0], kind, false))
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let arguments: Vec<Value> = [Some(arg), arg1, arg2].into_iter().flatten().map(of).collect();
                each(&arguments.iter().collect::<Vec<_>>(), &|x| compiler.math(fun, x))
            }
            ref other => panic!("{other:?} is unknown here"),
        }
    }
}
