// Swagger UI reads less of OpenAPI 3.1 than the document uses, so two things are said again in its terms.

const spec = await (await fetch("/openapi.json")).json();
for (const operation of Object.values(spec.paths).flatMap(Object.values)) {
  for (const parameter of operation.parameters ?? []) parameter.example ??= parameter.schema.examples?.[0];
  const { "4XX": refused, ...others } = operation.responses;
  operation.responses = { ...others, default: refused };
}
SwaggerUIBundle({ spec, dom_id: "#docs", validatorUrl: null, defaultModelsExpandDepth: 0 });
