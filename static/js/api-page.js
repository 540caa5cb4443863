const domNode = document.getElementById("reference");
// With no validator, Swagger UI asks nothing of another site.
window.SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: -1 });
